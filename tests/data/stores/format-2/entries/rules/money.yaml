text: Store money as integer cents.
why: Rounding errors reached invoices.
