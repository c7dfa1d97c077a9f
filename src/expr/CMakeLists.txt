outfeed_layer(expr USES value spill PACKAGES re2)
