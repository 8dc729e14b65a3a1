version: 1
enabled: true
history:
  retentionDays: 365
selectorPolicy:
  priority: [testid, role]
  forbiddenPatterns:
    - "^#ember"
llkb:
  level: enhance
