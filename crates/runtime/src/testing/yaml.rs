//! Writing JSON data as YAML, with every digit of its numbers.

use serde::Serialize;
use serde_json::Value as Json;

/// The YAML library takes only floats and integers. So each number is given to it as a word with a
/// mark in front, and the mark is then taken out.
pub(super) fn write(data: &impl Serialize) -> Result<String, super::TestError> {
    let mut json = serde_json::to_value(data)?;
    let text = json.to_string();
    let mark = std::iter::repeat_with(|| format!("number{:016x}_", fastrand::u64(..)))
        .find(|mark| !text.contains(mark))
        .unwrap_or_default();
    mark_numbers(&mut json, &mark);
    let yaml = serde_yaml::to_string(&json)?;
    Ok(yaml.replace(&mark, ""))
}

fn mark_numbers(json: &mut Json, mark: &str) {
    match json {
        Json::Number(digits) => *json = format!("{mark}{digits}").into(),
        Json::Array(items) => items.iter_mut().for_each(|item| mark_numbers(item, mark)),
        Json::Object(fields) => fields
            .values_mut()
            .for_each(|field| mark_numbers(field, mark)),
        _ => {}
    }
}

#[test]
fn numbers_keep_their_digits_and_text_stays_text() {
    let json = r#"{"id": 123456789012345678901234, "sums": [1.50, -2], "code": "1.50"}"#;
    assert_eq!(
        write(&json.parse::<Json>().unwrap()).unwrap(),
        "id: 123456789012345678901234\nsums:\n- 1.50\n- -2\ncode: '1.50'\n"
    );
}
