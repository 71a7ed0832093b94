---
login_limits_enabled: auto
