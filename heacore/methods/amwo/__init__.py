"""MTL-AMWO: a selective CART ensemble, chosen by a walrus search that learns from earlier runs."""
