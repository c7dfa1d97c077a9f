outfeed_layer(engine USES read layout publish deliver script job PACKAGES absl_flat_hash_map)
