outfeed_layer(layout USES write spill)
