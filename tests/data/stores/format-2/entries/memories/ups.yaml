text: UPS error 120202 means that the ship-to number is invalid.
cues:
  - shipping label is rejected
