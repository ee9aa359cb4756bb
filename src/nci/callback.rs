//! Calls from C back into PIR.
//!
//! The process has a fixed number of entry points, and a machine claims those that it needs. The
//! callbacks of one signature share an entry point if their user data tells them apart.

use super::abi::{self, CALLBACK_WORDS, ENTRY_POINTS, INT_ENTRY_POINTS};
use super::data_type::DataType;
use super::function::{decode, handle_of};
use super::memory::{Span, copy_c_string, text_of};
use super::pointers::Ptr;
use super::signature::Signature;
use super::{State, invalid, property};
use crate::Vm;
use crate::os::poller::Waker;
use crate::vm::{Capability, Root};
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use pmc::Context;
use pmc::heap::{Request, Requester};
use pmc::prelude::*;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// What any thread may know of an entry point that is in use.
struct Route {
    signature: Signature,
    queue: Arc<Queue>,
}

static ROUTES: Mutex<[Option<Arc<Route>>; ENTRY_POINTS]> = Mutex::new([const { None }; _]);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The calls that are waiting for a machine to run them.
struct Queue {
    calls: Mutex<VecDeque<Call>>,
    requester: Requester,
    /// Wakes the machine if all its tasks are waiting.
    waker: OnceLock<Arc<Waker>>,
}

/// A call from C, with its strings copied so that it can wait.
struct Call {
    entry_point: usize,
    route: Arc<Route>,
    words: [u64; CALLBACK_WORDS],
    strings: Vec<Option<Vec<u8>>>,
}

impl Call {
    fn new(entry_point: usize, route: Arc<Route>, words: &[u64; CALLBACK_WORDS]) -> Call {
        let strings = route.signature.parameters.iter().filter(|it| it.ty == DataType::CString);
        let strings = strings.map(|parameter| copy_c_string(words[parameter.place])).collect();
        Call { entry_point, route, words: *words, strings }
    }

    fn enqueue(self) {
        let queue = self.route.queue.clone();
        lock(&queue.calls).push_back(self);
        queue.requester.raise(Request::Callbacks);
        if let Some(waker) = queue.waker.get() {
            // It fails only if the descriptor is closed, and the waker owns that.
            _ = waker.wake();
        }
    }

    /// What tells the callbacks of its entry point apart.
    fn key(&self) -> u64 {
        let signature = &self.route.signature;
        signature.user_data.map_or(0, |index| self.words[signature.parameters[index].place])
    }

    fn run(&self, vm: &Vm, (sub, user_data): (Pmc, Pmc)) -> Res<u64> {
        let signature = &self.route.signature;
        let (mut arguments, mut strings) = (Rooted::<Value, 4>::new(), self.strings.iter());
        if signature.user_data.is_some() || !user_data.is_null() {
            arguments.push(user_data.into());
        }
        for (index, parameter) in signature.parameters.iter().enumerate() {
            if parameter.ty == DataType::CString {
                let bytes = strings.next().and_then(Option::as_ref);
                arguments.push(bytes.map_or(Str::NULL, |bytes| text_of(vm, bytes)).into());
            } else if signature.user_data != Some(index) {
                arguments.push(decode(vm, parameter.ty, self.words[parameter.place], &[])?);
            }
        }
        match (signature.result, vm.call(sub, &arguments)?.first()) {
            (DataType::Void, _) | (_, None) => Ok(0),
            (DataType::Pointer, Some(&pointer)) => Ok(Span::of(vm, pointer)?.address as u64),
            (ty, Some(&number)) => ty.encode(vm, number),
        }
    }
}

struct Target {
    sub: Pmc,
    user_data: Pmc,
    /// How many Callbacks stand for it, and have not been released.
    holders: usize,
    _roots: [Rc<Root>; 2],
}

struct Claim {
    route: Arc<Route>,
    /// By [`Call::key`].
    targets: HashMap<u64, Target>,
}

/// One machine's callbacks. Each lives until it is released, since C may keep its address.
pub struct Callbacks {
    /// By the number of the entry point.
    claims: RefCell<HashMap<usize, Claim>>,
    queue: Arc<Queue>,
    is_draining: Cell<bool>,
}

impl Drop for Callbacks {
    fn drop(&mut self) {
        self.claims.get_mut().keys().for_each(|&number| lock(&ROUTES)[number] = None);
        // A waiting call and its queue own each other.
        lock(&self.queue.calls).clear();
    }
}

impl Callbacks {
    pub fn new(vm: &Vm) -> Callbacks {
        let requester = vm.heap.requests().requester();
        let queue = Queue { calls: Mutex::default(), requester, waker: OnceLock::new() };
        Callbacks { claims: RefCell::default(), queue: Arc::new(queue), is_draining: false.into() }
    }

    pub fn is_empty(&self) -> bool {
        self.claims.borrow().is_empty()
    }

    /// The user data that C knows by this handle.
    pub fn user_data(&self, handle: u64) -> Option<Pmc> {
        self.claims.borrow().values().find_map(|claim| Some(claim.targets.get(&handle)?.user_data))
    }

    pub fn is_user_data(&self, object: Pmc) -> bool {
        self.user_data(handle_of(object.into())).is_some()
    }

    /// The sub and the user data of a call, unless its callback has been released.
    fn target(&self, call: &Call) -> Option<(Pmc, Pmc)> {
        let claims = self.claims.borrow();
        let claim =
            claims.get(&call.entry_point).filter(|it| Arc::ptr_eq(&it.route, &call.route))?;
        claim.targets.get(&call.key()).map(|target| (target.sub, target.user_data))
    }

    /// Gives the number of the entry point, if there is one to be had.
    fn add(&self, signature: Signature, key: u64, target: Target) -> Option<usize> {
        let mut claims = self.claims.borrow_mut();
        let is_same = |old: &Target| (old.sub, old.user_data) == (target.sub, target.user_data);
        let alike = || claims.iter().filter(|(_, claim)| claim.route.signature == signature);
        let shared = alike()
            .find(|(_, claim)| claim.targets.get(&key).is_some_and(is_same))
            .or_else(|| alike().find(|(_, claim)| !claim.targets.contains_key(&key)));
        let number = match shared {
            Some((&number, _)) => number,
            None => {
                let mut routes = lock(&ROUTES);
                let mut suitable = match signature.result.is_float() {
                    true => INT_ENTRY_POINTS..ENTRY_POINTS,
                    false => 0..INT_ENTRY_POINTS,
                };
                let number = suitable.find(|&number| routes[number].is_none())?;
                let route = Arc::new(Route { signature, queue: self.queue.clone() });
                routes[number] = Some(route.clone());
                claims.insert(number, Claim { route, targets: HashMap::new() });
                number
            }
        };
        claims.get_mut(&number)?.targets.entry(key).or_insert(target).holders += 1;
        Some(number)
    }

    fn remove(&self, number: usize, key: u64) {
        let mut claims = self.claims.borrow_mut();
        let Some(claim) = claims.get_mut(&number) else { return };
        if let Entry::Occupied(mut target) = claim.targets.entry(key) {
            target.get_mut().holders -= 1;
            if target.get().holders == 0 {
                target.remove();
            }
        }
        if claim.targets.is_empty() {
            claims.remove(&number);
            lock(&ROUTES)[number] = None;
        }
    }
}

/// Parrot runs the callbacks that it has later, unless their user data asks otherwise.
fn is_deferred(vm: &Vm, signature: &Signature, user_data: Pmc) -> Res<bool> {
    let is_parrots = signature.result == DataType::Void
        && signature.user_data.is_some()
        && signature.parameters.len() == 2;
    if !is_parrots {
        return Ok(false);
    }
    let synchronous = property(vm, user_data, "_synchronous");
    Ok(synchronous.is_null() || !synchronous.get_bool(vm)?)
}

/// Serves a call of an entry point, on any thread. Gives the bits of its result.
pub fn receive(entry_point: usize, words: &[u64; CALLBACK_WORDS]) -> u64 {
    let served = abi::with_caller(|vm| {
        let callbacks = &State::of(vm).callbacks;
        let route = callbacks.claims.borrow().get(&entry_point).map(|claim| claim.route.clone());
        let Some(route) = route else { return Ok(None) };
        let call = Call::new(entry_point, route, words);
        let unknown = || invalid(vm, "C called a callback with user data that is not its own");
        let target = callbacks.target(&call).ok_or_else(unknown)?;
        if is_deferred(vm, &call.route.signature, target.1)? {
            return Ok(None);
        }
        let result = call.run(vm, target)?;
        vm.io.flush_output(vm).map(|()| Some(result))
    });
    served.unwrap_or_else(|| {
        let route = lock(&ROUTES)[entry_point].clone();
        if let Some(route) = route {
            Call::new(entry_point, route, words).enqueue();
        }
        0
    })
}

/// Runs the callbacks that are waiting. Call it only where PIR can run.
#[inline]
pub fn run_queued_callbacks(vm: &Vm) -> Res<()> {
    if vm.heap.requests().has(Request::Callbacks) { drain(vm) } else { Ok(()) }
}

fn run_in_task(rt: &Runtime, _: Args) -> Res<Values> {
    run_queued_callbacks(Vm::of(rt)?).map(|()| Values::new())
}

#[cold]
fn drain(vm: &Vm) -> Res<()> {
    vm.heap.requests().clear(Request::Callbacks);
    let callbacks = &State::of(vm).callbacks;
    if callbacks.is_draining.replace(true) {
        return Ok(());
    }
    // Those that arrive meanwhile wait for the next time, so that the program gets on.
    let count = lock(&callbacks.queue.calls).len();
    let mut calls = std::iter::from_fn(|| lock(&callbacks.queue.calls).pop_front()).take(count);
    let pending = vm.pending.take();
    let outcome = calls.try_for_each(|call| {
        let Some(target) = callbacks.target(&call) else { return Ok(()) };
        // The code that happens to be running is not to blame, so its handlers see nothing.
        let outcome = vm.catch(|| call.run(vm, target))?;
        outcome.map(drop).map_err(|exception| Throw::new(exception).past_handlers())
    });
    vm.pending.replace(pending);
    callbacks.is_draining.set(false);
    if !lock(&callbacks.queue.calls).is_empty() {
        vm.heap.requests().raise(Request::Callbacks);
    }
    outcome
}

pub fn new_callback(vm: &Vm, sub: Pmc, user_data: Pmc, letters: Str) -> Res<Pmc> {
    super::library::require_support(vm)?;
    let signature = Signature::of_letters(vm, &letters.to_string(), true)?;
    let refuse =
        |fault| Err(invalid(vm, format!("Invalid callback signature '{letters}': {fault}")));
    if matches!(signature.result, DataType::CString | DataType::Handle(_)) {
        return refuse("the result is a number, a pointer or void");
    }
    if signature.parameters.iter().any(|parameter| parameter.place >= CALLBACK_WORDS) {
        return refuse("it has more than 6 ints and pointers, or more than 8 floats");
    }
    if sub.is_null() {
        return Err(vm.null_access("new_callback"));
    }
    let key = if signature.user_data.is_some() { handle_of(user_data.into()) } else { 0 };
    let roots = [sub, user_data].map(|object| Root::new(&vm.roots, object.into()));
    let full = || invalid(vm, "There are too many callbacks: release those that C is done with");
    vm.may_call_c_directly.set(false);
    let callbacks = &State::of(vm).callbacks;
    let waker = vm.scheduler().serve_callbacks_with(vm, run_in_task)?;
    callbacks.queue.waker.get_or_init(|| waker);
    let number =
        callbacks.add(signature, key, Target { sub, user_data, holders: 0, _roots: roots });
    let number = number.ok_or_else(full)?;
    vm.scheduler().expect_callbacks(true);
    let code = Span { size: Some(0), ..Span::foreign(abi::entry_point(number)) };
    let callback = Ptr::to::<Callback>(vm, code);
    callback.entry_point.set(number as i64 + 1);
    callback.key.set(key as i64);
    Ok(callback.pmc())
}

/// What `new_callback` gives: a pointer to a C function that calls a sub.
#[pmc_type]
pub struct Callback {
    base: Ptr,
    /// One more than its number, or zero in a clone, which has nothing to release.
    #[attribute(private, transient, fresh)]
    entry_point: Cell<i64>,
    #[attribute(private, transient)]
    key: Cell<i64>,
}

#[pmc_impl]
impl Callback {
    /// Lets go of the sub and its user data, and makes this a null pointer. C must be done with it.
    #[method]
    fn release(this: Ref<Self>, vm: &Vm) -> Res<()> {
        vm.require(Capability::NativeCalls)?;
        if let Some(number) = (this.entry_point.take() as usize).checked_sub(1) {
            let callbacks = &State::of(vm).callbacks;
            callbacks.remove(number, this.key.get() as u64);
            vm.scheduler().expect_callbacks(!callbacks.is_empty());
        }
        this.point_at(Span::default());
        Ok(())
    }
}
