use crate::Vm;
use crate::os::poller::{self, EXCEPTION, READ, Readiness, WRITE};
use crate::tasks::Manner;
use crate::tasks::waiting::{Deadline, Descriptors};
use crate::types::FileHandle;
use crate::vm::io::SharedStream;
use crate::vm::io::system_calls::checked;
use pmc::prelude::*;

/// Waits until a stream is ready in a way that is asked, and gives how each is. Input that has been
/// buffered counts, and a closed stream is ready for nothing.
pub fn await_readiness(
    vm: &Vm,
    asked: &[(SharedStream, Readiness)],
    deadline: Deadline,
) -> Res<Vec<Readiness>> {
    let scheduler = vm.scheduler();
    scheduler.publish_output(vm);
    loop {
        let open = asked.iter().filter_map(|it| Some((it.0.borrow().own_descriptor()?, it.1)));
        let descriptors: Descriptors = open.collect();
        let mut polled = checked(vm, "poll", poller::readiness(&descriptors))?.into_iter();
        let readiness = |(stream, wanted): &(SharedStream, Readiness)| {
            let stream = stream.borrow();
            let buffered = if stream.unread().is_empty() { 0 } else { wanted & READ };
            buffered | stream.own_descriptor().and_then(|_| polled.next()).unwrap_or(0)
        };
        let found: Vec<Readiness> = asked.iter().map(readiness).collect();
        if found.iter().any(|&ready| ready != 0) || deadline.has_passed() {
            return Ok(found);
        }
        scheduler.block_on(vm, descriptors, deadline, Manner::Restart)?;
    }
}

/// Waits for any of several handles, each of which has an object that stands for it in the answer.
#[pmc_type]
pub struct Select {
    /// A Hash of those objects, by descriptor.
    #[attribute(read_only)]
    fd_map: Field<Pmc>,
    #[attribute(shared)]
    handles: List<Pmc>,
    /// For each handle, its descriptor when it was added, and what it is watched for.
    descriptors: List<i64>,
    interests: List<i64>,
}

#[pmc_impl]
impl Select {
    /// For each of `ways`, an array of the objects of the handles that are ready in that way.
    fn ready(this: Ref<Self>, vm: &Vm, ways: &[Readiness], seconds: f64) -> Res<Rooted<Pmc>> {
        let deadline = vm.scheduler().deadline(if seconds < 0.0 { f64::INFINITY } else { seconds });
        let (mut asked, mut numbers): (Vec<(SharedStream, Readiness)>, Vec<i64>) =
            Default::default();
        let entries = this.handles.iter().zip(this.descriptors.iter().zip(this.interests.iter()));
        for (handle, (number, interest)) in entries {
            let wanted = interest as Readiness & ways.iter().sum::<Readiness>();
            if let Some(handle) = handle.cast::<FileHandle>().filter(|_| wanted != 0) {
                asked.push((handle.shared(), wanted));
                numbers.push(number);
            }
        }
        let found = await_readiness(vm, &asked, deadline)?;
        let mut arrays = Rooted::new();
        for way in ways {
            let array = vm.new_array::<Pmc>(&[])?.pmc();
            for (&number, _) in numbers.iter().zip(&found).filter(|it| it.1 & way != 0) {
                array.push(vm, Self::fd_map(this, vm).get_keyed(vm, number.into(), Kind::Pmc)?)?;
            }
            arrays.push(array);
        }
        Ok(arrays)
    }

    fn forget(this: Ref<Self>, vm: &Vm, position: Option<usize>) -> Res<()> {
        let Some(at) = position else { return Ok(()) };
        let number = this.descriptors.get(at).unwrap_or(-1);
        // A program can thaw one whose lists differ in length.
        let span = |length: usize| at.min(length)..(at + 1).min(length);
        this.handles.splice(vm, span(this.handles.len()), &[])?;
        this.descriptors.splice(vm, span(this.descriptors.len()), &[])?;
        this.interests.splice(vm, span(this.interests.len()), &[])?;
        Self::fd_map(this, vm).delete_keyed(vm, number.into())
    }

    /// Watches a handle for reading (1), writing (2) or exceptions (4), in place of what it did before.
    #[method]
    fn update(this: Ref<Self>, vm: &Vm, handle: Ref<FileHandle>, data: Pmc, ways: i64) -> Res<()> {
        let closed = || vm.error(ErrorKind::PioError, "Cannot select on a closed handle");
        let number = i64::from(handle.shared().borrow().descriptor().ok_or_else(closed)?);
        Self::remove(this, vm, handle.pmc())?;
        let position = this.descriptors.iter().position(|known| known == number);
        Self::forget(this, vm, position)?;
        this.handles.push(vm, handle.pmc())?;
        this.descriptors.push(vm, number)?;
        this.interests.push(vm, ways)?;
        Self::fd_map(this, vm).set_keyed(vm, number.into(), data.into())
    }

    /// Stops watching a handle, even one that has been closed.
    #[method]
    fn remove(this: Ref<Self>, vm: &Vm, handle: Pmc) -> Res<()> {
        let position = this.handles.iter().position(|known| known == handle);
        Self::forget(this, vm, position)
    }

    /// The Hash of the handles' objects, by descriptor.
    #[method]
    fn fd_map(this: Ref<Self>, rt: &Runtime) -> Pmc {
        if this.fd_map.get().is_null() {
            this.fd_map.set(rt.new_hash().pmc());
        }
        this.fd_map.get()
    }

    /// The highest descriptor, or -1.
    #[method]
    fn max_fd(this: Ref<Self>, _: &Runtime) -> i64 {
        this.descriptors.iter().max().unwrap_or(-1)
    }

    /// The objects of the handles that can be read. It waits up to that many seconds for one, or if
    /// they are negative, for ever.
    #[method]
    fn can_read(this: Ref<Self>, vm: &Vm, seconds: f64) -> Res<Pmc> {
        Ok(Self::ready(this, vm, &[READ], seconds)?[0])
    }

    /// The same for those that can be written.
    #[method]
    fn can_write(this: Ref<Self>, vm: &Vm, seconds: f64) -> Res<Pmc> {
        Ok(Self::ready(this, vm, &[WRITE], seconds)?[0])
    }

    /// The same for those that have urgent data.
    #[method]
    fn has_exception(this: Ref<Self>, vm: &Vm, seconds: f64) -> Res<Pmc> {
        Ok(Self::ready(this, vm, &[EXCEPTION], seconds)?[0])
    }

    /// Waits for any of the three, and gives an array of the three answers.
    #[method]
    fn select(this: Ref<Self>, vm: &Vm, seconds: f64) -> Res<Pmc> {
        let answers = Self::ready(this, vm, &[READ, WRITE, EXCEPTION], seconds)?;
        vm.new_array(&answers).map(Ref::pmc)
    }
}
