"""General English that no graph supplies: word forms, kinds of thing and ways of wording relations."""
