import os

# Jupyter runs this file with its configuration in the variable c.
globals()["c"].IdentityProvider.token = os.environ["JUPYTER_TOKEN"]
