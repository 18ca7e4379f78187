grabar-table(5)

# NAME

grabar-table - how tables and lists of names are read

# DESCRIPTION

Poses, head poses, joints, cameras and detections may each be a table of text. Their own
pages say what the columns mean.

These files, and JSON, YAML and lists of names, may be UTF-8, or UTF-16 with a
byte-order mark. Lines may end as on any system.

# TABLES

Commas, semicolons, tabs or spaces part the cells, and a cell may be in double quotes. A
line may have 1 MiB. Empty rows, titles above the table, and Excel's *sep=* line are
passed over. So are comments, which start with *#*, *%* or *//*.

A number may have a decimal comma, unless commas part the cells and it is not in quotes.
A thousands separator is an error, and so is a needed cell that is empty or holds
*NaN* or *#N/A*.

# HEADINGS

A heading names the columns in any order, and those that are not known are left out.
Letter case and punctuation do not count. A comment is a heading too, as NumPy's
*savetxt* writes it, if it has a name for each column.

A unit may follow a name, as in *time_ms* or *x [mm]*, or stand in a row below the
heading:

[[ Times
:[ *s*, the default; *ms*, *us*, *ns*
|  Angles
:  *deg*, the default; *rad*
|  Positions of poses
:  *m*, the default; *mm*, *cm*, *km*, *ft*

# LISTS OF NAMES

A file of class names has one on each line, from class 0. Empty lines, and comments that
start with *#* and a space, take no number. The lines may be numbered from 0, as in
*0: person* or *0,person*, and may then have a heading. Without numbers, a first line such
as *name*, *class* or *label* is an error, as it could be either.

# SEE ALSO

*grabar-poses*(5), *grabar-joints*(5), *grabar-camera*(5), *grabar-detections*(5)
