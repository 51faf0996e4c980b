"""A small business, and a way to look at results."""

SHOP = {
    "customers": """
        customer_id,name,state,credit
        1,Ada Byrne,Ohio,100
        2,Bo Chen,Utah,50
        3,Cléo Diaz,Ohio,70
        4,Dev Rao,Iowa,
    """,
    "orders": """
        order_id,customer_id,date,item,amount
        1,1,2023-01-05,lamp,10.10
        2,1,2023-01-20,lamp,10.10
        3,2,2023-03-02,desk,4
        4,3,2023-03-02,chair,tbc
        5,1,2023-04-30,desk,20
        6,2,,lamp,7
        7,3,2024-02-01,chair,20
    """,
    "balances": """
        account,date,balance
        cash,2023-01-31,100
        cash,2023-02-28,120
        cash,2023-03-31,90
        bank,2023-01-31,1000
        bank,2023-02-28,1500
    """,
    "terms": """
        holder,office,start,end
        Ana,chair,2001-03-01,2005-06-01
        Ben,chair,2005-06-01,2010-01-15
        Ana,chair,2010-01-15,
        Cy,clerk,2000-01-01,2005-06-01
        Ana,clerk,2005-06-01,2011-06-01
        Di,clerk,2011-06-01,2012-06-01
    """,
    "fees": """
        payer,date,amount,currency
        Ada,2023-01-01,10,USD
        Bo,2023-01-02,20,EUR
        Ada,2023-01-03,5,USD
    """,
}


def rows_of(answer):
    return answer.table.rows if answer.table else answer.answers


def result(agent, plan):
    """The rows, or the values of a single column. The answer's SQL must give them too."""
    answer = agent.query(plan)
    assert answer.reading
    assert rows_of(agent.query(answer.sql, language="sql")) == rows_of(answer)
    return rows_of(answer)
