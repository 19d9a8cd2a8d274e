format: 1
requires: ">=0.2"
