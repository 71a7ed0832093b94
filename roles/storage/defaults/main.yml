---
storage_dir:
storage_shared_groups: []
storage_quota:
storage_user_quotas: {}
storage_expire_days: 0
