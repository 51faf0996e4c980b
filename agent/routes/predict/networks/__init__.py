"""The networks of Aqua-QA (Jeong et al.). Loading them imports torch."""
