outfeed_layer(job USES read layout deliver PACKAGES tomlplusplus)
