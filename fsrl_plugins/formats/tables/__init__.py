"""Users' own tables: CSV, TSV and Parquet in, and flat rows out. docs/tables.md describes them."""
