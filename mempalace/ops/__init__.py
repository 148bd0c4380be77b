"""Every public operation, once. Modules here are found by the registry, so they must be quick to import."""
