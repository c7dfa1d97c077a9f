outfeed_layer(engine USES read layout publish script job PACKAGES absl_flat_hash_map)
