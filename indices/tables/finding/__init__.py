"""Finding the tables in what a user gives: files, folders, workbooks, frames and databases."""
