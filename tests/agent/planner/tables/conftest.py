"""Small invented sources. They and the questions about them are model-written."""

import textwrap

import pytest

import tkgqa

SOURCES = {
    "nursery": {
        "orders": """
            order id,date,customer,county,plant,quantity,sales,profit
            N1,2022-03-04,Ada Moss,Kent,Fern,2,40,10
            N1,2022-03-04,Ada Moss,Kent,Orchid,1,60,20
            N2,2022-07-19,Bo Lind,Devon,Fern,5,100,25
            N3,2023-02-11,Cy Voss,Kent,Palm,1,300,-30
            N4,2023-02-25,Ada Moss,Kent,Fern,1,20,5
            N5,2023-05-30,Di Oake,Essex,Orchid,3,180,45
            N6,2023-09-02,Bo Lind,Devon,Palm,2,600,90
        """
    },
    "harbour": {
        "masters": """
            name,port,party,start,end
            Ada Moss,Eastport,Tide Party,2001-04-01,2008-04-01
            Bo Lind,Eastport,Reef Party,2008-04-01,2011-06-01
            Cy Voss,Eastport,Tide Party,2011-06-01,
            Di Oake,Norhaven,Reef Party,2002-01-15,2009-09-01
            Eli Finch,Norhaven,Tide Party,2009-09-01,2020-02-01
            Flo Wick,Norhaven,Reef Party,2020-02-01,
        """
    },
    "towns": {
        "towns": """
            town,year,population,region
            Eastport,2000,1000,Coast
            Eastport,2010,1500,Coast
            Eastport,2020,1800,Coast
            Norhaven,2000,700,Coast
            Norhaven,2010,2100,Coast
            Norhaven,2020,2600,Coast
            Westlow,2000,400,Hills
            Westlow,2010,350,Hills
            Westlow,2020,300,Hills
        """
    },
    "club": {
        "members": """
            member id,name,city,age,email
            1,Ada Moss,Eastport,34,ada@example.org
            2,Bo Lind,Eastport,51,
            3,Cy Voss,Norhaven,28,cy@example.org
            4,Di Oake,Westlow,45,di@example.org
            5,Di Oake,Norhaven,19,
        """,
        "payments": """
            payment id,member id,date,amount
            1,1,2023-01-05,30
            2,1,2024-03-04,35
            3,2,2024-04-03,80
            4,4,2024-06-01,20
        """,
    },
}


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """Gives the agent over one of the sources, or over the text of one table."""
    agents = {}

    def agent(name, text=None, **options):
        if name not in agents:
            folder = tmp_path_factory.mktemp(name)
            for table, rows in ({name: text} if text else SOURCES[name]).items():
                (folder / f"{table}.csv").write_text(textwrap.dedent(rows).lstrip(), encoding="utf-8")
            agents[name] = tkgqa.index(sorted(folder.glob("*.csv")), folder / "index", **options)
        return agents[name]

    return agent
