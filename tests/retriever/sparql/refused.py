"""Queries that no engine may run. `URL` stands for a server that would notice."""

UPDATES = [
    "DELETE WHERE { ?s ?p ?o }",
    "prefix a: <urn:a:> insert data { a:a a:b a:c }",
    "LOAD <URL>",
    "# only a SELECT\nCLEAR ALL",
    "DROP ALL",
    "WITH <urn:g> DELETE { ?s ?p ?o } WHERE { ?s ?p ?o }",
]
SERVICES = [
    "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
    "select*{sErViCe<URL>{?s?p?o}}",
    "SELECT * { SERVICESILENT<URL>{ ?s ?p ?o } }",
    "SELECT * { SERVICE # why not\n SILENT <URL> { ?s ?p ?o } }",
    "PREFIX : <URL> SELECT * { SERVICE:{ ?s ?p ?o } }",
    "PREFIX : <URL> PREFIX SERVICE: <urn:a> SELECT * { SERVICE:{ ?s ?p ?o } }",
    "SELECT * { VALUES ?at { <URL> } SERVICE ?at { ?s ?p ?o } }",
    "ASK { FILTER EXISTS { SERVICE <URL> { ?s ?p ?o } } }",
    "SELECT * { OPTIONAL { ?s ?p 1SERVICE<URL>{ ?s ?p ?o } } }",
    "SELECT * { BIND(1 AS ?a) FILTER(?a<2)SERVICE#>\n<URL>{ ?s ?p ?o } }",
    "SELECT * { \\u0053ERVICE <URL> { ?s ?p ?o } }",
    "CONSTRUCT { ?s ?p ?o } { { SELECT * { SERVICE <URL> { ?s ?p ?o } } } }",
]
