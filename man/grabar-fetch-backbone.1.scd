grabar-fetch-backbone(1)

# NAME

grabar-fetch-backbone - download the pretrained encoder of mobile models

# SYNOPSIS

*grabar-fetch-backbone* _FILE_

# DESCRIPTION

Downloads the weights of timm/mobilenetv4_conv_small.e2400_r224_in1k from Hugging Face
with *curl*(1), checks their SHA-256, and saves them as _FILE_, for
*grabar-train --backbone*. It does nothing if _FILE_ exists. No other command of grabar
downloads anything.

# SEE ALSO

*grabar-train*(1), *grabar-models*(7)
