import os

# Jupyter defines c.
c.IdentityProvider.token = os.environ["JUPYTER_TOKEN"]  # type: ignore[name-defined]  # noqa: F821
