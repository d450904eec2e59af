//! The functions that add a command to a dynamic texture's list of them.

use super::super::value::Type;
use super::{Arguments, Outcome, Pure, ok};

pub fn find(name: &str) -> Option<Pure> {
    Some(match name {
        "osDrawResetTransform" => |a| add(a, "ResetTransf;"),
        "osDrawRotationTransform" => |a| add(a, "RotTransf _;"),
        "osDrawScaleTransform" => |a| add(a, "ScaleTransf _,_;"),
        "osDrawTranslationTransform" => |a| add(a, "TransTransf _,_;"),
        "osMovePen" => |a| add(a, "MoveTo _,_;"),
        "osDrawLine" => {
            |a| add(a, if a.len() == 3 { "LineTo _,_; " } else { "MoveTo _,_; LineTo _,_; " })
        }
        "osDrawText" => |a| add(a, "Text _; "),
        "osDrawEllipse" => |a| add(a, "Ellipse _,_; "),
        "osDrawFilledEllipse" => |a| add(a, "FillEllipse _,_; "),
        "osDrawRectangle" => |a| add(a, "Rectangle _,_; "),
        "osDrawFilledRectangle" => |a| add(a, "FillRectangle _,_; "),
        "osDrawPolygon" => |a| polygon(a, "Polygon"),
        "osDrawFilledPolygon" => |a| polygon(a, "FillPolygon"),
        "osDrawImage" => |a| add(a, "Image _,_,_; "),
        "osSetFontSize" => |a| add(a, "FontSize _; "),
        "osSetFontName" => |a| add(a, "FontName _; "),
        "osSetPenSize" => |a| add(a, "PenSize _; "),
        "osSetPenCap" => |a| add(a, "PenCap _,_; "),
        "osSetPenColour" => |a| add(a, "PenColour _; "),
        "osSetPenColor" => |a| {
            if a.kind(1) == Type::String {
                return add(a, "PenColor _; ");
            }
            let hex = |part: f64| format!("{:02x}", (part as f32 * 255.0) as u8);
            let alpha = if a.len() == 3 { hex(a.float(2)) } else { "FF".into() };
            add(a, &format!("PenColor {alpha}{}; ", a.vector(1).to_array().map(hex).concat()))
        },
        _ => return None,
    })
}

/// Each `_` stands for the next argument.
fn add(a: &Arguments, command: &str) -> Outcome {
    let mut commands = a.text(0).to_string();
    for (index, piece) in command.split('_').enumerate() {
        if index > 0 {
            commands += &a.value(index).to_string();
        }
        commands += piece;
    }
    ok(commands)
}

fn polygon(a: &Arguments, command: &str) -> Outcome {
    let (xs, ys) = (a.printed_list(1), a.printed_list(2));
    if xs.len() != ys.len() || xs.len() < 3 {
        return ok("");
    }
    let corners: Vec<_> = xs.iter().zip(ys.iter()).map(|(x, y)| format!("{x},{y}")).collect();
    ok(format!("{}{command} {}; ", &**a.text(0), corners.join(",")))
}
