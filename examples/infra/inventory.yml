---
accelerated:
  hosts:
    trainer1:
    trainer2:
