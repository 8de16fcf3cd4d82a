from systems import make, shop, store  # noqa: F401
