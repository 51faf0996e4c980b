"""The networks of Aqua-QA (Jeong et al.). Only this package of the agent imports torch when it is loaded."""
