from elf.review.diff.sides import unhookings as unhookings
