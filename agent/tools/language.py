"""The query languages as a model is taught them."""

FACT_PLANS = """\
Facts F:
(facts S "relation" O) subject S and object O are a "name", a set X, or _; ("a" "b") is either relation
(linked S "relation" O) the same in either direction, for mutual relations; (and F F) (or F F) (except F F)
(during F T) overlaps T; (before F T) starts before T; (after F T) starts after T is over
(starts-in F T) (ends-in F T); the facts that T came from never pass these five tests
(first F) (last F) (first F 3) (nth F 2) (nth F -2) by start; (longest F) (shortest F); ties are kept
(highest F) (lowest F) by the object's value; (where F > 100) (where F < T) test it
(dated F) turns objects that are dates into events; (opening F) (closing F) leave out renewals of a stint
Sets X:
(subjects F) (objects F) (and X X) (or X X) (except X X) (named "whole words") (of-type "class" X) (keys G)
Times T:
"2010" "2010-03" "2010-03-05" "2010-Q2" "198X" (now) (range T T) (range T _) (range _ T) with both ends
(when F) the whole time; (start F) (end F) (coarse year T) (shift T 4 year) (periods G)
Numbers N:
(count X) different things; (count F) facts; (duration F year) (gap T T day) (sum F) (average F)
Yes or no:
(exists F) (not (exists F)) (compare N > N)
Groups G:
(group F KEY MEASURE) KEY is subject, object, year or month
MEASURE is count, subjects, objects, duration, sum or average
(top G) (top G 5) (bottom G) (having G > 2)
The one after A: (first (after F (start A))). Before A: (last (before F (start A))).
Which year: (coarse year (start F))"""

ROW_PLANS = """\
Rows R:
(table "name") (filter R C) (select R E ...) (extend R E ...) (distinct R) (and R R) (or R R) (except R R)
(join R R) along their foreign key; (join R R C) (left-join R R); (as "a" R) names columns [a.column]
(aggregate R (by E ...) M ...) with or without by; (sort R E (desc E)) (limit R 5)
(top R E) (bottom R E 3 (by E)) keep ties; (runs R E) a row with [length] for each stretch of one value
By the row's time: (during R T) (before R T) (after R T) (first R) (last R) (nth R 2) (longest R) (shortest R)
(latest R T) each thing's last row; (change R E T T) gives [change] [before] [after] [percent change]
T is "2010" "2010-03-05" (now) (range T T) (range T _) (when R) (start R) (end R)
Whole plans too: (count R) (exists R) (duration R year) (- (count R) (count R))
Expressions E:
[column] [table.column] "text" 12.5 (value R) (as "heading" E) (+ E E) (- E E) (* E E) (/ E E) (abs E)
(number E) the first number in a text; (concat E E) (if C E E) (coarse month E) (part weekday E)
(elapsed E E day) (length day) in whole units, so use days for a sum or an average; (rank E) (share E)
(written E) the cell as typed, even if it did not fit its column
(position) in the source, from 1; (previous E) (next E) by time, or with (order (position)) by the source
Conditions C:
(= E E) != < <= >= > (and C C) (or C C) (not C) (missing E) (in E R) (in E (or "a" "b")) (contains E "text")
Measures M, which a later operator names by repeating them:
(count) (count-distinct E) (sum E) (average E) (median E) (min E) (max E) (percent C) (sum E (where C))
For example: (select (top (aggregate (table "loans") (by [branch]) (sum [amount])) (sum [amount])) [branch])
The row below A's: (select (filter (table "crew") (= (previous [name] (order (position))) "A")) [name])"""

FACTS_IN_SQL = """\
In SQL the facts are the table facts(subject, relation, object, start, "end", number, time),
with a column for each qualifier. `number` and `time` hold the object if it is one.
Times are DATE, or INTEGER if all are years, or ISO text if their precision is mixed."""

SPARQL = """\
In SPARQL, copy IRIs exactly as listed. The prefixes rdf:, rdfs: and xsd: are declared.
The first column is the answer: things, not labels."""

SPARQL_TIMES = """\
A fact of a dated relation also has a statement with its time. tk: is declared.
?f tk:subject S ; tk:relation RELATION ; tk:object O ; tk:time ?t . ?t tk:start ?start .
?t has tk:startMin and, unless it has tk:ongoing true, tk:end and tk:endMax. Order and compare by
tk:startMin and tk:endMax, which are integers that read YYYYMMDDhhmmss: 2010 begins at 20100101000000."""

S_EXPRESSIONS = """\
In an S-expression, write each name and relation in square brackets.
(JOIN (R [relation]) X) the objects of X; (JOIN [relation] X) the subjects whose object is X
(AND X Y) in both; (AND [class] X) of a class; (COUNT X)
(ARGMAX X [relation]) (ARGMIN X [relation]) by a value; (lt [relation] 5), and le, gt, ge
(TC X @time 2010) (TC X @time NOW) a JOIN's facts at a time; (ARGMIN X @time) the first; ARGMAX the last"""
