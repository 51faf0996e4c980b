"""Record time: what an index held in its earlier versions, and what changed between them."""
