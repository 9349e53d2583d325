use proptest::prelude::*;

use super::*;

type Table = (Vec<(String, Kind)>, Vec<Vec<Value>>);

fn read_as(bytes: impl AsRef<[u8]>, spelling: Spelling) -> Result<Table> {
    let file = Arc::new(bytes.as_ref().to_vec());
    let mut table = SavedTable::default();
    table.add("t.csv", file.clone(), spelling, &|| Ok(()))?;
    let values = table.read(0, file)?.next_columns(usize::MAX)?;
    Ok((table.columns, values))
}

fn read(bytes: impl AsRef<[u8]>) -> Table {
    read_as(bytes, Spelling::default()).unwrap()
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    format!("{:#}", read_as(bytes, Spelling::default()).unwrap_err())
}

const CLEAN: &str = "node,day,n,value\nné,2022-08-01,4320,38.5\nb,2022-08-31,7,\n";

#[test]
fn a_clean_table_is_typed() {
    let (columns, values) = read(CLEAN);
    let kinds: Vec<_> = columns.iter().map(|(_, kind)| *kind).collect();
    assert_eq!(kinds, [Kind::Text, Kind::Date, Kind::Whole, Kind::Real]);
    assert_eq!(values[1][0], Value::Moment(19_205 * MICROS_PER_DAY));
    assert_eq!(values[2], [Value::Whole(4320), Value::Whole(7)]);
    assert_eq!(values[3], [Value::Real(38.5), Value::Null]);
}

#[test]
fn saved_forms_read_as_the_clean_one() {
    let forms = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace("\nb", "\n\n  \n,,,\nb"),
        CLEAN.replace("\nb", "\nnode,day,n,value\nb"),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("Counts, August,,\nExported,2022-09-01,,\n,,,\n{CLEAN}"),
        format!("root@host:~# cat t.csv\n{CLEAN}root@host:~# "),
        format!("```csv\n{CLEAN}```\n"),
        "sep=;\nnode;day;n;value\nné;01.08.2022;4.320;38,5\nb;31.08.2022;7;n/a\n".to_owned(),
        "node;day;n;value\nné;01/08/2022;4\u{a0}320;38,5\nb;31/08/2022;7;\n".to_owned(),
        "node,day,n,value\nné,8/1/22,\"4,320\",3.85E+01\nb,8/31/22,7.0,NaN\n".to_owned(),
        "node,day,n,value\nné,1 Aug 2022,４３２０,38.5\nb,\"August 31, 2022\",7,NULL\n".to_owned(),
    ];
    for form in forms {
        assert_eq!(read(&form), read(CLEAN), "{form}");
    }
    let units = || "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16());
    assert_eq!(read(units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), read(CLEAN));
    assert_eq!(read(units().skip(1).flat_map(u16::to_be_bytes).collect::<Vec<_>>()), read(CLEAN));
    assert_eq!(read(encoding_rs::WINDOWS_1252.encode(CLEAN).0), read(CLEAN));
}

#[test]
fn export_details_above_two_columns_are_no_header() {
    let clean = "node,rack\na,1\nb,2\n";
    assert_eq!(read(format!("Report,Racks\nDate,2022-09-01\n\n{clean}")), read(clean));
    assert_eq!(read("node,rack\na,1\n\nb,2\n"), read(clean));
}

#[test]
fn what_is_ambiguous_or_damaged_names_its_cause() {
    for (text, cause) in [
        ("day,n\n01/02/2022,1\n", "column day: '01/02/2022' on line 2 does not show which number is the day"),
        ("day,n\n13/02/2022,1\n02/13/2022,1\n", "put day and month in different orders"),
        ("day,n\n2022-02-01,1\n2022-02-02,1\n2022-02-30,1\n", "'2022-02-30' on line 4 is no date"),
        ("a;n\nx;4.320\n", "column n: '4.320' on line 2 may have a decimal mark or a thousands separator"),
        ("a,n\nx,\"4,320\"\n", "may have a decimal mark or a thousands separator"),
        ("a;n\nx;4.5\ny;4,5\n", "use different decimal marks"),
        ("a,b,n\r\nx,y,1\r\n\r\nx,y,1\r\nx,2", "line 5 has 2 fields where the header on line 1 has 3"),
        ("a,n\nx,1\nTotal,1\n", "line 3 is a row of totals"),
        ("a,n\n,°C\nx,1\ny,2\n", "line 2 holds units"),
        ("a,n\n#REF!,1\n", "column a: '#REF!' on line 2 is a spreadsheet's error"),
        ("n,N\n1,2\n", "has the column name 'N' twice"),
        ("\n\n", "it is empty"),
        ("PK\x03\x04", "it is a workbook"),
    ] {
        assert!(refusal(text).contains(cause), "{text}: {}", refusal(text));
    }
}

#[test]
fn the_user_settles_what_is_ambiguous() {
    let spelling =
        Spelling { decimal_mark: Some(DecimalMark::Comma), date_order: Some(DateOrder::MonthFirst) };
    assert_eq!(read_as("day;n\n01/02/2022;4.320\n", spelling).unwrap(), read("day,n\n2022-01-02,4320\n"));
}

#[test]
fn names_that_look_like_numbers_stay_names() {
    let (_, values) = read("node,pattern\n007,111111110000000011111111\n");
    assert_eq!(values, ["007", "111111110000000011111111"].map(|text| vec![Value::Text(text.to_owned())]));
}

#[test]
fn spellings_of_one_instant_agree() {
    for text in [
        "2022-09-20T13:15:00Z",
        "2022-09-20 13:15",
        "2022-09-20 18:45:00.000+05:30",
        "2022/09/20 09:15:00 -0400",
        "9/20/2022 1:15:00 PM",
        "20.09.2022, 13:15 UTC",
        "20-Sep-22 15:15+02",
    ] {
        assert_eq!(parse_instant(text), Some(1_663_679_700_000_000), "{text}");
    }
    assert_eq!(parse_instant("2022-09-20 13:15 CEST"), None);
}

#[test]
fn a_line_end_may_straddle_two_blocks() {
    for padding in 0..5 {
        let text = format!("a,n{}\r\n{}x,y,z", " ".repeat(padding), "x,1\r\n".repeat(60_000));
        assert!(refusal(text).starts_with("line 60002 has 3 fields"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_table_or_an_error(text in "[-0-9a,;.:/ \"\n\ré]{0,80}") {
        if let Ok((columns, values)) = read_as(text, Spelling::default()) {
            prop_assert_eq!(columns.len(), values.len());
        }
    }

    #[test]
    fn numbers_survive_a_decimal_comma(numbers in prop::collection::vec(-1e6..1e6_f64, 1..20)) {
        let rows: String = numbers.iter().map(|number| format!("x;{number:.5}\n")).collect();
        prop_assert_eq!(read(format!("a;b\n{}", rows.replace('.', ","))), read(format!("a,b\n{}", rows.replace(';', ","))));
    }
}
