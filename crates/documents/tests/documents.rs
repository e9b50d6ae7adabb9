//! The samples were made by Chromium's printer, LibreOffice, pdfTeX, qpdf and openpyxl.

use baton_documents::{Error, TableOptions, pages, safe_name, table, text, write};
use baton_fx::Value;
use baton_lang::ColumnType;
use serde_json::{Value as Json, json};

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/tests/samples/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

/// The rows as they are stored, which shows each cell's type, and the notes.
fn read(name: &str, bytes: &[u8], columns: &[(&str, ColumnType)]) -> Result<(Json, String), Error> {
    let options = TableOptions {
        columns: columns
            .iter()
            .map(|(name, into)| ((*name).into(), *into))
            .collect(),
        ..TableOptions::default()
    };
    let rows = table(name, bytes, options)?;
    let notes = rows.notes.join("\n");
    Ok((serde_json::to_value(rows.into_table()).unwrap(), notes))
}

fn rows(csv: impl AsRef<[u8]>) -> Json {
    read("a.csv", csv.as_ref(), &[]).unwrap().0
}

fn refusal(csv: &str, columns: &[(&str, ColumnType)]) -> String {
    read("a.csv", csv.as_bytes(), columns)
        .unwrap_err()
        .to_string()
}

#[test]
fn a_pdf_gives_its_text_by_page_whatever_made_it() {
    for name in [
        "chromium.pdf",
        "libreoffice.pdf",
        "latex.pdf",
        "restricted.pdf",
    ] {
        let pages = pages(name, &sample(name)).unwrap();
        assert_eq!(pages.len(), 2, "{name}");
        let lines: Vec<_> = pages[0]
            .lines()
            .map(|line| line.replace('\t', " "))
            .collect();
        for line in [
            "From: Nordlys Office Supply, Tromsø",
            "Café table 1 310.50",
            "Total: 400.50 EUR",
        ] {
            assert!(lines.iter().any(|own| own == line), "{name}: {lines:?}");
        }
        assert!(
            pages[1].contains("Our office confirms the final figure."),
            "{name}: {pages:?}"
        );
    }
}

#[test]
fn what_cannot_be_read_whole_is_refused_with_its_cause() {
    for (name, cause) in [
        ("password.pdf", Error::Password),
        ("scan.pdf", Error::Scan(1)),
        ("half-scan.pdf", Error::Scan(2)),
    ] {
        assert_eq!(text(name, &sample(name)), Err(cause));
    }
    assert_eq!(text("a.bin", b"\x89PNG\0\0"), Err(Error::NotText));
    for name in ["chromium.pdf", "notes.docx", "orders.xlsx"] {
        let bytes = sample(name);
        let cut = text(name, &bytes[..bytes.len() / 2]);
        assert!(matches!(cut, Err(Error::Damaged(_))), "{name}: {cut:?}");
    }
    let mut bytes = sample("libreoffice.pdf");
    let first_page = bytes
        .windows(7)
        .position(|word| word == b"stream\n")
        .unwrap();
    bytes[first_page + 150..][..20].fill(0);
    assert_eq!(
        text("a.pdf", &bytes),
        Err(Error::Damaged("page 1 cannot be read".into()))
    );
}

#[test]
fn a_document_keeps_its_order_its_tables_and_its_footnotes() {
    let docx = text("notes.docx", &sample("notes.docx")).unwrap();
    let places = [
        "Terms & prices\tTromsø",
        "| Desk lamp | 90.00 |",
        "Pay in thirty days.",
        "From delivery.",
    ]
    .map(|part| docx.find(part).expect(part));
    assert!(places.is_sorted() && !docx.contains("sixty"), "{docx}");
    let html = text("invoice.html", &sample("invoice.html")).unwrap();
    let row = html
        .lines()
        .find(|line| line.starts_with("Café table"))
        .unwrap();
    assert!(
        row.ends_with("310.50") && !html.contains("font-family"),
        "{html}"
    );
}

#[test]
fn a_table_as_people_save_it_gives_the_rows_of_a_clean_one() {
    let expected = json!([
        {"Code": "007", "Customer": "Tromsø Kafé", "Amount": {"$decimal": "1250.5"}, "Due": {"$date": "2031-03-04"}, "Paid": true},
        {"Code": "012", "Customer": "Harbour Books", "Amount": 80, "Due": {"$date": "2031-03-15"}, "Paid": false},
    ]);
    let clean = "Code,Customer,Amount,Due,Paid\n007,Tromsø Kafé,1250.5,2031-03-04,true\n012,Harbour Books,80,2031-03-15,false\n";
    let nordic = "Orders, March;;;;\r\n;;;;\r\nCode;Customer;Amount;Due;Paid;\r\n007;Tromsø Kafé;1 250,50;04.03.2031;TRUE;\r\n;;;;\r\n012;Harbour Books;80,00;15.03.2031;FALSE;";
    let american = "Exported:,today\nCode,Customer,Amount,Due,Paid\n007,Tromsø Kafé,\"$1,250.50\",3/4/31,TRUE\n012,Harbour Books,$80.00,3/15/31,FALSE\n";
    let unicode = format!("\u{feff}{}", clean.replace(',', "\t"));
    for saved in [
        clean.into(),
        format!("\u{feff}{clean}").into(),
        format!("sep=|\n{}", clean.replace(',', "|")).into(),
        clean.replace('\n', "\r").into(),
        nordic
            .chars()
            .map(|letter| letter as u8)
            .collect::<Vec<u8>>(),
        format!("```csv\n{clean}Total,,1330.5,,\n```\n").into(),
        clean.replace("80", "８０").into(),
        american.into(),
        unicode.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        assert_eq!(
            rows(&saved),
            expected,
            "{}",
            String::from_utf8_lossy(&saved)
        );
    }
    assert_eq!(
        read("orders.xlsx", &sample("orders.xlsx"), &[]).unwrap().0,
        expected
    );
}

#[test]
fn a_column_has_a_type_only_if_every_cell_has() {
    for (cells, first) in [
        ("1\n\n2", json!(1)),
        ("1\nn/a", json!("1")),
        ("1\n007", json!("1")),
        ("1,5\n2,25", json!({"$decimal": "1.5"})),
        ("(3)\n-4", json!(-3)),
        ("12%\n7.5%", json!({"$decimal": "0.12"})),
        ("$5\n€5", json!("$5")),
        ("+4712345678", json!("+4712345678")),
        ("12345678901234567", json!("12345678901234567")),
        ("1.2.10\n1.2.11", json!("1.2.10")),
        ("4 March 2031", json!({"$date": "2031-03-04"})),
        (
            "2031-03-04\n2031-03-05 09:30",
            json!({"$datetime": "2031-03-04T00:00:00"}),
        ),
        (
            "2031-03-04T09:30:00+01:00",
            json!({"$datetime": "2031-03-04T08:30:00"}),
        ),
        ("2031-02-30", json!("2031-02-30")),
    ] {
        assert_eq!(
            rows(format!("a\n{cells}\n"))[0],
            json!({"a": first}),
            "{cells}"
        );
    }
    assert_eq!(
        rows(",a,a\n1,2,3"),
        json!([{"Column 1": 1, "a": 2, "a 3": 3}])
    );
    assert_eq!(rows("a,b\nx,1\nTotal,2")[1]["a"], "Total");
    assert_eq!(rows("a,b\n"), json!([]));
}

#[test]
fn what_is_ambiguous_stays_text_until_columns_says() {
    let csv = "due,sum\n03/04/2025,\"1,250\"\n";
    let (found, notes) = read("a.csv", csv.as_bytes(), &[]).unwrap();
    assert_eq!(found, json!([{"due": "03/04/2025", "sum": "1,250"}]));
    assert!(
        notes.contains("`03/04/2025` in line 2") && notes.contains("`1,250`"),
        "{notes}"
    );
    assert!(
        refusal(csv, &[("due", ColumnType::Date)])
            .contains("`day-first date` or a `month-first date`")
    );
    let said = [
        ("due", ColumnType::DayFirstDate),
        ("Sum", ColumnType::PointNumber),
    ];
    assert_eq!(
        read("a.csv", csv.as_bytes(), &said).unwrap().0,
        json!([{"due": {"$date": "2025-04-03"}, "Sum": 1250}])
    );
    // Another column tells.
    assert_eq!(rows("a;b\n1.250;2,5")[0]["a"], 1250);
}

#[test]
fn a_broken_table_is_refused_by_its_line() {
    let number = [("b", ColumnType::Number)];
    for (csv, columns, words) in [
        ("a,b\n1,2\n\n3,4,5\n6,7", &[][..], "line 4 has 3 cells"),
        ("a,b\n1,\"2\n3,4\n", &[], "line 2 opens a quote"),
        ("1,2\n3,4", &[], "line 1 has only figures"),
        ("\n\n", &[], "it is empty"),
        (
            "a,b\n1,2\n3,many",
            &number,
            "`many` in line 3 of the column `b`",
        ),
        (
            "a,c\n1,2",
            &number,
            "no column `b`; its columns are `a`, `c`",
        ),
    ] {
        let said = refusal(csv, columns);
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn json_gives_its_one_list() {
    let json = br#"{"count": 2, "items": [{"a": "7"}, {"b": [1]}]}"#;
    assert_eq!(
        read("a.json", json, &[("a", ColumnType::Number)])
            .unwrap()
            .0,
        json!([{"a": 7, "b": null}, {"a": null, "b": [{"Value": 1}]}])
    );
}

#[test]
fn what_is_written_reads_back_and_text_stays_text() {
    let stored = json!([
        {"note": "=1+1", "code": "007", "sum": {"$decimal": "-2.5"}, "due": {"$date": "2031-03-04"}, "at": {"$datetime": "2031-03-04T09:30:00"}},
        {"note": "two\nlines, \"ø\"", "code": "12", "sum": null, "due": null, "at": null},
    ]);
    let content: Value = serde_json::from_value(stored.clone()).unwrap();
    for name in ["a.csv", "a.tsv", "a.xlsx"] {
        let bytes = write(name, &content).unwrap();
        assert_eq!(read(name, &bytes, &[]).unwrap().0, stored, "{name}");
    }
    let csv = String::from_utf8(write("a.csv", &content).unwrap()).unwrap();
    assert!(
        csv.starts_with("\u{feff}note,") && csv.contains("\r\n'=1+1,007,-2.5,2031-03-04,"),
        "{csv}"
    );
    assert_eq!(
        write("a.csv", &"a,b\n@x,-1".into()).unwrap(),
        b"a,b\r\n'@x,-1\r\n"
    );
    let long = Value::from_json(&json!([{"a": "x".repeat(40_000)}]));
    assert!(
        write("a.xlsx", &long)
            .unwrap_err()
            .to_string()
            .contains("`a` of row 1")
    );
}

#[test]
fn a_name_leads_to_no_other_folder() {
    for (name, safe) in [
        ("../../etc/passwd", "_.._etc_passwd"),
        ("a\r\nb\".csv", "a__b_.csv"),
        ("..", "file"),
        (".env", "file.env"),
        ("Årsrapport 2031.xlsx", "Årsrapport 2031.xlsx"),
    ] {
        assert_eq!(
            (safe_name(name), safe_name(safe)),
            (safe.into(), safe.into())
        );
    }
}

#[test]
fn a_cover_sheet_is_passed_over_unless_it_is_asked_for() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook
        .add_worksheet()
        .write_column(0, 0, ["About", "Made by hand"])
        .unwrap();
    workbook
        .add_worksheet()
        .write_row_matrix(2, 1, [["a", "b"], ["x", "y"]])
        .unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    let (found, notes) = read("a.xlsx", &bytes, &[]).unwrap();
    assert_eq!(found, json!([{"a": "x", "b": "y"}]));
    assert!(notes.contains("`Sheet2` was read"), "{notes}");
    let of_sheet = |name: &str| {
        let options = TableOptions {
            sheet: Some(name.to_owned()),
            ..TableOptions::default()
        };
        table("a.xlsx", &bytes, options).map(|rows| Value::from(rows.into_table()).to_json())
    };
    assert_eq!(of_sheet("sheet1"), Ok(json!([{"About": "Made by hand"}])));
    assert!(
        of_sheet("Sums")
            .unwrap_err()
            .to_string()
            .contains("its sheets are `Sheet1`, `Sheet2`")
    );
}

#[test]
fn a_long_cell_of_a_page_does_not_swell_the_others() {
    let html = format!(
        "<table><tr><td>{}<td>b<tr><td>c<td>d</table>",
        "a".repeat(500)
    );
    assert!(text("a.html", html.as_bytes()).unwrap().ends_with("\nc\td"));
}

#[test]
fn a_pdf_gives_its_filled_fields_and_lines_written_the_short_way() {
    use pdf_extract::{Dictionary, Document, Object, Stream};
    let dictionary =
        |entries: &[(&str, Object)]| Object::from(Dictionary::from_iter(entries.to_vec()));
    let mut document = Document::load_mem(&sample("latex.pdf")).unwrap();
    let font = dictionary(&[
        ("Type", "Font".into()),
        ("Subtype", "Type1".into()),
        ("BaseFont", "Helvetica".into()),
    ]);
    let fonts = dictionary(&[("F", document.add_object(font).into())]);
    let lines = b"BT /F 10 Tf 12 TL 50 700 Td (One) Tj (Two) ' 0 0 (Three) \" ET";
    let content = document.add_object(Stream::new(Dictionary::new(), lines.into()));
    let field = document.add_object(dictionary(&[
        ("T", Object::string_literal("Sum")),
        ("V", Object::string_literal("42")),
    ]));
    let page = document
        .get_dictionary_mut(document.get_pages()[&1])
        .unwrap();
    page.set("Resources", dictionary(&[("Font", fonts)]));
    page.set("Contents", content);
    page.set("Annots", vec![field.into()]);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    assert_eq!(
        pages("a.pdf", &bytes).unwrap()[0],
        "One\nTwo\nThree\nSum: 42"
    );
}

#[test]
fn a_title_that_spans_the_table_is_not_taken_for_its_header() {
    let csv = "Sales report;;Printed March\nName;Team;Total\nDesk;North;12\nLamp;South;7\n";
    assert!(refusal(csv, &[]).contains("not clear whether the header"));
}

#[test]
fn text_with_semicolons_is_written_with_them() {
    let csv = "Name;Note;Total\r\nA;\"x;y\";-1,50\r\n";
    assert_eq!(write("a.csv", &csv.into()).unwrap(), csv.as_bytes());
}

#[test]
fn a_formula_with_no_saved_result_is_not_read_as_blank() {
    let error = read("a.xlsx", &sample("unsaved-formula.xlsx"), &[]).unwrap_err();
    assert!(error.to_string().contains("row 3"), "{error}");
}

#[test]
fn numbers_never_turn_into_text_unannounced() {
    let (found, notes) = read(
        "a.csv",
        b"Item,Cost,Mass\n,$,(kg)\nBolt,2.5,3\nNut,1,4",
        &[],
    )
    .unwrap();
    assert_eq!(
        (found[0]["Cost"]["$decimal"].as_str(), &*notes),
        (Some("2.5"), "The units in line 2 were passed over.")
    );
    let (found, _) = read("a.csv", b"Item,Cost\nBolt,$\nNut,1", &[]).unwrap();
    assert_eq!(found[0]["Item"], "Bolt");

    let (_, notes) = read("a.csv", b"Zip,Cost\n0503,1\n0150,n/a\n7010,3", &[]).unwrap();
    assert_eq!(
        notes,
        "A column stays text, as `n/a` in line 3 of the column `Cost` is not a number like the others."
    );
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook
        .add_worksheet()
        .write_column(0, 0, ["Cost", "1.5", "2"])
        .unwrap();
    let (_, notes) = read("a.xlsx", &workbook.save_to_buffer().unwrap(), &[]).unwrap();
    assert!(notes.contains("stored as text"), "{notes:?}");
}
