from notes import engine, pact

from pactrun.apps import install

with engine.begin() as connection:
    connection.exec_driver_sql("CREATE TABLE notes (id INTEGER PRIMARY KEY, author, body, pinned, archived)")
    connection.exec_driver_sql("INSERT INTO notes VALUES (1, 'cy', 'Buy flour', 0, 0)")
    install(connection)
    print(pact.issue_token(connection, "tidy-bot"))
