//! Names for addresses and values.

use crate::clients::thread_name;
use crate::image::Read;
use crate::interpret::{Ground, Hidden, Machine, Region, Value, block_of};

pub struct Places<'a> {
    pub machine: &'a Machine<'a>,
    pub ground: &'a Ground,
}

fn with_offset(name: &str, offset: u64) -> String {
    match offset as i64 {
        0 => name.to_owned(),
        offset => format!("{name}{offset:+}"),
    }
}

impl Places<'_> {
    /// None if nothing lies there.
    fn find(&self, address: u64) -> Option<String> {
        let (machine, image) = (self.machine, self.machine.code.image);
        if self.ground.area.contains(&address) {
            let objects = self.ground.objects.iter();
            let nearest = self
                .ground
                .object_at(address)
                .or(objects.min_by_key(|it| it.address.abs_diff(address)))?;
            return Some(with_offset(&nearest.name, address.wrapping_sub(nearest.address)));
        }
        let Some((thread, region)) = machine.owner(address) else {
            return (image.read(address, 1) != Read::Unmapped).then(|| image.global_name(address));
        };
        let (name, offset) = match region {
            Region::Stack => ("stack".to_owned(), address.wrapping_sub(machine.stack_top(thread))),
            Region::Heap => {
                let (block, offset) = block_of(&machine.heap(thread), address);
                (format!("block {block}"), offset)
            }
            Region::Variables => {
                let offset = address.wrapping_sub(machine.thread_pointer(thread));
                image.variable_at(offset, true).unwrap_or(("thread pointer".to_owned(), offset))
            }
        };
        Some(with_offset(&format!("{}'s {name}", thread_name(thread)), offset))
    }

    pub fn name(&self, address: u64) -> String {
        let Some((hidden, thread)) = Hidden::at(address) else {
            return self.find(address).unwrap_or(format!("{address:#x}"));
        };
        let what = match hidden {
            Hidden::Sleep { word, .. } => &format!("sleep on {}", self.name(word)),
            Hidden::Event(sender) => &format!("event from {}", thread_name(sender)),
            Hidden::Entry => "start",
            Hidden::Argument => "argument",
            Hidden::Ended => "end",
            Hidden::Result => "result",
            Hidden::Allocated | Hidden::BlockEnd(_) => "heap",
        };
        format!("{}'s {what}", thread_name(thread))
    }

    /// One of a pointer's size is shown as what it points at.
    pub fn value(&self, value: Value, bytes: u64) -> String {
        let is_word = bytes == self.machine.code.architecture.word_bytes.into();
        match value.known(64) {
            None => "a value that is not known".to_owned(),
            Some(bits) => match self.find(bits).filter(|_| is_word) {
                Some(name) => format!("&{name}"),
                None => number(bits),
            },
        }
    }
}

pub fn number(value: u64) -> String {
    if value < 1000 { value.to_string() } else { format!("{value:#x}") }
}
