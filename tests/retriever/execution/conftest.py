import pytest

from indices.time.value import Time
from retriever.local import LocalGraph
from retriever.plan.parser import parse

TOWN = """
subject,relation,object,start,end
Ada,leads,Mill,2001-04-01,2005-03-04
Bo,leads,Mill,2005-03-04,2007-03-04
Cy,leads,Mill,2007,2010-06-01
Bo,leads,Mill,2010-06-01,2013-06-01
Di,leads,Mill,2020-02-01,
Eli,leads,Forge,1990,unknown
Fay,leads,Forge,,1985
Gus,leads,Forge,,
Hal,leads,Kiln,-0043-03-15,0014-08-19
Ada,visits,Fair,2010-05-01,2010-05-01
Bo,visits,Fair,2010-05-01,2010-05-01
Cy,visits,Fair,2010-05-20,2010-05-20
Di,visits,Fair,2010-05-20,2010-05-20
Ada,visits,Fair,2010-06-02,2010-06-02
Eli,visits,Fair,2014-05-01,2014-05-01
Ada,married,Bo,2000-01-01,2009-01-01
Bo,married,Ada,2000-01-01,2009-01-01
Cy,married,Ada,2011-01-01,
Ada,born in,Vale,,
Bo,born in,Tarn,,
Cy,born in,Vale,,
Mill,founded,1890-05-02,,
Forge,founded,1902,,
Mill,output,0.1,2019,2019
Mill,output,0.2,2020,2020
Forge,output,40,2020,2020
Ada,type,Miller,,
Bo,type,Smith,,
Miller,subclass of,Maker,,
_:m1,winner,Ada,2020-01-05,2020-01-05
_:m1,venue,Vale,2020-01-05,2020-01-05
"""


@pytest.fixture(scope="session")
def town(make_index):
    return LocalGraph(make_index(TOWN))


@pytest.fixture
def session(town):
    return town.session(Time.of(2024, 2, 1))


@pytest.fixture
def run(session):
    return lambda text, **options: session.run(parse(text), **options)
