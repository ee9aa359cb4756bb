//! Hands out the tests in an order that the rules allow.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::rules::{self, Order, Rule};

enum Step {
    /// By its place in the list of tests.
    Test(usize),
    Group(Order, VecDeque<Step>),
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Running,
    Done,
}

pub(super) struct Schedule {
    steps: Step,
    progress: Vec<Progress>,
}

impl Schedule {
    /// A test follows the first rule that it fits. Those that fit none run one by one at the end.
    pub fn new(rule: &Rule, tests: &[PathBuf]) -> Schedule {
        let mut unplaced = (0..tests.len()).collect();
        let mut steps = place(rule, tests, &mut unplaced);
        steps.extend(unplaced.into_iter().map(Step::Test));
        let steps = Step::Group(Order::Sequential, steps.into());
        Schedule { steps, progress: vec![Progress::Waiting; tests.len()] }
    }

    /// A test that may start now.
    pub fn next(&mut self) -> Option<usize> {
        self.steps.next(&self.progress)
    }

    pub fn started(&mut self, test: usize) {
        self.progress[test] = Progress::Running;
    }

    pub fn finished(&mut self, test: usize) {
        self.progress[test] = Progress::Done;
    }
}

fn place(rule: &Rule, tests: &[PathBuf], unplaced: &mut Vec<usize>) -> Vec<Step> {
    match rule {
        Rule::Glob(glob) => {
            let fits = |test: &mut usize| rules::matches(glob, &tests[*test].to_string_lossy());
            unplaced.extract_if(.., fits).map(Step::Test).collect()
        }
        Rule::Group(order, members) => {
            let mut steps: Vec<_> =
                members.iter().flat_map(|rule| place(rule, tests, unplaced)).collect();
            if *order == Order::Parallel {
                // As under prove, where a suite that runs one at a time may count on it.
                steps.sort_by_key(|step| matches!(step, Step::Group(..)));
            }
            vec![Step::Group(*order, steps.into())]
        }
    }
}

impl Step {
    /// Drops the steps that it finds done.
    fn next(&mut self, progress: &[Progress]) -> Option<usize> {
        let (order, steps) = match self {
            Step::Test(test) => return Some(*test).filter(|&it| progress[it] == Progress::Waiting),
            Step::Group(order, steps) => (*order, steps),
        };
        let mut position = 0;
        while let Some(step) = steps.get_mut(position) {
            if let Some(test) = step.next(progress) {
                return Some(test);
            }
            let is_done = match step {
                Step::Test(test) => progress[*test] == Progress::Done,
                Step::Group(_, left) => left.is_empty(),
            };
            if is_done {
                steps.remove(position);
            } else if order == Order::Sequential {
                break;
            } else {
                position += 1;
            }
        }
        None
    }
}
