version: 1.0.0
enabled: true
