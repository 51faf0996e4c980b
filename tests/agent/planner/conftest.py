import pytest

import tkgqa

WORKSHOP = """subject,relation,object,start,end
Alma Reyl,director of,Fenwick Museum,1990-01-01,1998-06-30
Boris Tann,director of,Fenwick Museum,1998-07-01,2001-12-31
Carla Voss,director of,Fenwick Museum,2002-01-01,2015-03-31
Dev Ashby,director of,Fenwick Museum,2015-04-01,
Edith Crowe,director of,Harbour Gallery,1995-01-01,2010-12-31
Boris Tann,director of,Harbour Gallery,2011-01-01,
Alma Reyl,worked at,Quill Press,1975-09-01,1989-12-31
Boris Tann,worked at,Quill Press,1985-01-01,1992-05-31
Boris Tann,worked at,Norwood University,1992-06-01,1998-06-30
Carla Voss,worked at,Norwood University,1988-01-01,2001-12-31
Dev Ashby,worked at,Lantern Studios,2005-01-01,2015-03-31
Felix Orde,worked at,Quill Press,2003-01-01,
Boris Tann,married to,Greta Lind,1984-05-12,1991-02-01
Boris Tann,married to,Hanna Pike,1993-08-21,
Felix Orde,married to,Carla Voss,1999-04-03,
Alma Reyl,born in,Lisbon,1948-02-11,1948-02-11
Boris Tann,born in,Oslo,1959-07-30,1959-07-30
Carla Voss,born in,Lisbon,1961-11-05,1961-11-05
Dev Ashby,born in,Leeds,1974-01-19,1974-01-19
Hanna Pike,born in,Turin,1963-03-08,1963-03-08
Alma Reyl,won,Marlow Prize,1996-10-01,1996-10-01
Carla Voss,won,Marlow Prize,2004-10-01,2004-10-01
Carla Voss,won,Marlow Prize,2009-10-01,2009-10-01
Edith Crowe,won,Marlow Prize,2006-10-01,2006-10-01
Carla Voss,won,Tiller Medal,2009-03-15,2009-03-15
Dev Ashby,won,Tiller Medal,2025-03-15,2025-03-15
Alma Reyl,criticised,Boris Tann,2000-03-04,2000-03-04
Edith Crowe,criticised,Boris Tann,2000-04-03,2000-04-03
Boris Tann,criticised,Carla Voss,2003-01-20,2003-01-20
Fenwick Museum,budget,1200000,2020,2020
Harbour Gallery,budget,450000,2020,2020
"""


@pytest.fixture(scope="session")
def workshop(make_index):
    return make_index(WORKSHOP).path


@pytest.fixture(scope="session")
def museum(workshop):
    return tkgqa.open(workshop, as_of="2026-01-01")


@pytest.fixture(scope="session")
def agent_over(make_index):
    return lambda rows, **options: tkgqa.open(make_index(rows, **options).path, as_of="2026-01-01")
