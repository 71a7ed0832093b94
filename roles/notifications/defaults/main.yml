---
notifications_enabled: true
notifications_urls: []
notifications_mail_url:
notifications_delay: 60
