"""A jointed hand that performs gestures, as landmarks or as pictures."""
