"""Getting facts out of an index: plans, linking and time expressions."""
