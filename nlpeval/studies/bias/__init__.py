"""The bias study: how outputs change between counterfactual inputs that differ in a group."""
