"""S-expressions, the logical forms of WebQSP and GrailQA. docs/sparql.md lists them."""
