-- Narrows the inputs to the last file of daily counts.
SET VARIABLE input_files = MAP {'daily': [$input_files['daily'][-1]]};
