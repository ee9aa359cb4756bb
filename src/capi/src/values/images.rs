//! Freezing and thawing.

use crate::handles::{CorellaThawOptions, CorellaVm, Held, engine, hold, thaw_options};
use crate::outputs::*;
use crate::pointers::*;
use crate::status::*;
use crate::values::{CorellaValue, give_value};
use corella::ThawOptions;
use std::mem::MaybeUninit;

/// A copy, since a converter may change them. Zero stands for none.
fn copy_of(options: CorellaThawOptions) -> ApiResult<ThawOptions> {
    if options == 0 { Ok(ThawOptions::new()) } else { Ok(thaw_options(options)?.borrow().clone()) }
}

fn change(
    options: CorellaThawOptions,
    change: impl FnOnce(&mut ThawOptions) -> ApiResult<&mut ThawOptions>,
) -> CorellaStatus {
    guard(|| change(&mut thaw_options(options)?.borrow_mut()).map(drop))
}

/// Gives the image of everything that `value` leads to.
#[unsafe(no_mangle)]
pub extern "C" fn corella_freeze(
    vm: CorellaVm,
    value: CorellaValue,
    image: Option<&mut MaybeUninit<CorellaBytes>>,
) -> CorellaStatus {
    give(image, || CorellaBytes::new(engine(vm)?.freeze(&value.get()?)?))
}

/// Hands the image to `writer` piece by piece, as it is made.
#[unsafe(no_mangle)]
pub extern "C" fn corella_freeze_to(
    vm: CorellaVm,
    value: CorellaValue,
    writer: CorellaWriter,
    context: Context,
) -> CorellaStatus {
    guard(|| Ok(engine(vm)?.freeze_to(&value.get()?, writer.bind(context)?)?))
}

/// Writes the image to a file, which at every moment holds its old contents or the whole image.
#[unsafe(no_mangle)]
pub extern "C" fn corella_save_image(
    vm: CorellaVm,
    value: CorellaValue,
    path: Text,
) -> CorellaStatus {
    guard(|| Ok(engine(vm)?.save_image(&value.get()?, path.os_str()?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_thaw(
    vm: CorellaVm,
    image: List<u8>,
    length: Count,
    value: Option<&mut MaybeUninit<CorellaValue>>,
) -> CorellaStatus {
    corella_thaw_with(vm, image, length, 0, value)
}

/// Here and below, `options` may be zero for none.
#[unsafe(no_mangle)]
pub extern "C" fn corella_thaw_with(
    vm: CorellaVm,
    image: List<u8>,
    length: Count,
    options: CorellaThawOptions,
    value: Option<&mut MaybeUninit<CorellaValue>>,
) -> CorellaStatus {
    give_value(vm, value, |engine| Ok(engine.thaw_with(image.items(length)?, &copy_of(options)?)?))
}

/// Thaws the next image that `reader` gives, and asks for no byte past it. At the end of the
/// input, `found` is false and `value` is null.
#[unsafe(no_mangle)]
pub extern "C" fn corella_thaw_from(
    vm: CorellaVm,
    reader: CorellaReader,
    context: Context,
    options: CorellaThawOptions,
    value: Option<&mut MaybeUninit<CorellaValue>>,
    found: Option<&mut MaybeUninit<bool>>,
) -> CorellaStatus {
    give(found, || {
        let value = required(value)?;
        let graph = engine(vm)?.thaw_from(reader.bind(context)?, &copy_of(options)?)?;
        let found = graph.is_some();
        value.write(CorellaValue::new(vm, graph.unwrap_or_default())?);
        Ok(found)
    })
}

/// Thaws a file that holds one image.
#[unsafe(no_mangle)]
pub extern "C" fn corella_load_image(
    vm: CorellaVm,
    path: Text,
    options: CorellaThawOptions,
    value: Option<&mut MaybeUninit<CorellaValue>>,
) -> CorellaStatus {
    give_value(vm, value, |engine| Ok(engine.load_image(path.os_str()?, &copy_of(options)?)?))
}

/// Makes options that change nothing and allow everything.
#[unsafe(no_mangle)]
pub extern "C" fn corella_new_thaw_options(
    options: Option<&mut MaybeUninit<CorellaThawOptions>>,
) -> CorellaStatus {
    give(options, || hold(Held::ThawOptions(Default::default())))
}

/// The class, role or namespace that an image calls `old_name` is now called `new_name`.
#[unsafe(no_mangle)]
pub extern "C" fn corella_thaw_rename_class(
    options: CorellaThawOptions,
    old_name: Text,
    new_name: Text,
) -> CorellaStatus {
    change(options, |it| Ok(it.rename_class(old_name.str()?, new_name.str()?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_thaw_rename_attribute(
    options: CorellaThawOptions,
    class_name: Text,
    old_name: Text,
    new_name: Text,
) -> CorellaStatus {
    change(options, |it| {
        Ok(it.rename_attribute(class_name.str()?, old_name.str()?, new_name.str()?))
    })
}

/// Discards what an image has for an attribute.
#[unsafe(no_mangle)]
pub extern "C" fn corella_thaw_drop_attribute(
    options: CorellaThawOptions,
    class_name: Text,
    attribute: Text,
) -> CorellaStatus {
    change(options, |it| Ok(it.drop_attribute(class_name.str()?, attribute.str()?)))
}

/// Calls `converter` with each stored value of an attribute that is not null, and keeps its result.
#[unsafe(no_mangle)]
pub extern "C" fn corella_thaw_convert(
    options: CorellaThawOptions,
    class_name: Text,
    attribute: Text,
    converter: CorellaValue,
) -> CorellaStatus {
    change(options, |it| Ok(it.convert(class_name.str()?, attribute.str()?, converter.get()?)))
}

/// Binds the sub that an image calls `old_name` to the loaded one called `new_name`, whatever its code.
#[unsafe(no_mangle)]
pub extern "C" fn corella_thaw_bind_sub(
    options: CorellaThawOptions,
    old_name: Text,
    new_name: Text,
) -> CorellaStatus {
    change(options, |it| Ok(it.bind_sub(old_name.str()?, new_name.str()?)))
}

/// Refuses all but numbers, strings, arrays and hashes, and what is allowed by name.
#[unsafe(no_mangle)]
pub extern "C" fn corella_thaw_allow_only_data(options: CorellaThawOptions) -> CorellaStatus {
    change(options, |it| Ok(it.allow_only_data()))
}

/// Allows a class, and refuses what is neither plain data nor allowed.
#[unsafe(no_mangle)]
pub extern "C" fn corella_thaw_allow_class(
    options: CorellaThawOptions,
    name: Text,
) -> CorellaStatus {
    change(options, |it| Ok(it.allow_class(name.str()?)))
}

/// Allows a sub, and refuses what is neither plain data nor allowed.
#[unsafe(no_mangle)]
pub extern "C" fn corella_thaw_allow_sub(options: CorellaThawOptions, name: Text) -> CorellaStatus {
    change(options, |it| Ok(it.allow_sub(name.str()?)))
}
