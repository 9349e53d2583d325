FROM query(_harvest_csv_statement(_harvest_names(path), {
    'mark': decimal_mark::VARCHAR, 'dates': date_order::VARCHAR, 'file_column': filename::VARCHAR,
    'code_page': encoding::VARCHAR, 'texts': _harvest_names(text_columns), 'node': node_column::VARCHAR
}))
