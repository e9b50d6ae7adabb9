//! Colors.

use super::declaration::Param::{Color, Float, Text};
use super::declaration::{Gives, takes};
use crate::error::{Outcome, invalid};
use crate::eval::{Args, Context};
use crate::types::Type;
use crate::value::Value;

const COLOR: Gives = Gives::Fixed(|| Type::Color);

declare! { "Colors", Plain:
    RGBA "(red, green, blue, alpha)", "A color from parts between 0 and 255, and an opacity between 0 and 1.",
    "RGBA(255, 0, 0, 1) = Color.Red" => "true",
    takes(&[Float; 4], COLOR), Eager(rgba);

    ColorValue "(text)", "The color for a CSS name, `#rrggbb` or `#rrggbbaa`.",
    r##"ColorValue("#008080") = Color.Teal"## => "true",
    takes(&[Text], COLOR), Eager(|context, args| context.convert(args.get(0), &Type::Color));

    ColorFade "(color, amount)", "A color made darker, down to -1, or lighter, up to 1.",
    "ColorFade(Color.Teal, 1) = Color.White" => "true",
    takes(&[Color, Float], COLOR).on_columns(), Eager(fade);
}

fn rgba(_: &mut Context, args: Args) -> Outcome {
    let part = |index| match args.float(index) {
        part @ 0.0..256.0 => Ok(part as u8),
        _ => Err(invalid("a color's part is between 0 and 255")),
    };
    let alpha = match args.float(3) {
        alpha @ 0.0..=1.0 => (alpha * 255.0).round() as u8,
        _ => return Err(invalid("a color's opacity is between 0 and 1")),
    };
    Ok(Value::Color([part(0)?, part(1)?, part(2)?, alpha]))
}

fn fade(_: &mut Context, args: Args) -> Outcome {
    let amount = args.float(1);
    if amount.abs() > 1.0 {
        return Err(invalid("the amount to fade by is between -1 and 1"));
    }
    let mut color = if let Value::Color(color) = args.get(0) {
        *color
    } else {
        [0; 4]
    };
    for part in &mut color[..3] {
        *part = (f64::from(*part) * (1.0 - amount.abs()) + 255.0 * amount.max(0.0)) as u8;
    }
    Ok(Value::Color(color))
}
