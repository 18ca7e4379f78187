grabar-image(5)

# NAME

grabar-image - the picture files that grabar reads and writes

# READING

The format is told from the file's bytes. A side may be 65,500 pixels and a
picture 268 million; a larger one is refused from its header. A file that is cut
short or damaged is an error. Gamma and colour profiles are not applied.

*PNG*
	Every kind. Pictures of 16 bits are reduced to 8; depth keeps all 16. An
	EXIF orientation is applied.

*JPEG*
	8-bit grey, colour and CMYK; baseline, progressive (up to 100 scans) and
	arithmetic. An EXIF orientation is applied. 12-bit, lossless and hierarchical files
	are refused by name.

*BMP*, *TGA*
	Plain or run-length encoded.

*PFM*
	One channel, in either byte order, for depth.

# LABELS

Masks and classes are read as numbers, not as they look:

- A PNG with a palette gives its indices, and a grey one its values. 16-bit
  values are kept if all are under 256, and else reduced to 8 bits.
- A colour picture that is all grey gives its grey values, as seen over black. A
  black shape on a transparent ground gives its alpha.
- Any other colour picture is numbered by its colours, from the least red, then
  green, then blue. It may have 256.

# WRITING

Files are 8-bit PNG with fast compression. In a pipe they are PNG with none,
which any decoder reads and which costs little more than a copy.

# ENVIRONMENT

*GRABAR_FONT*
	The TrueType file for text in pictures, in place of DejaVu Sans. Name only a
	font that you trust. Chinese, Japanese and Korean come from Debian's
	fonts-droid-fallback. Scripts that neither font has, such as Thai and Devanagari, show
	as empty boxes unless this names a font for them.

# SEE ALSO

*grabar*(1), *grabar-sample*(5)
