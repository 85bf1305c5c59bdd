//! What the engine offers beyond today's objects.

use super::{Array, Call, Channel, Context, Operands, Subject, Waiting};
use crate::element::Element;
use crate::plan::{KeptPlan, Peer, Plan, Selection};

fn channel() -> Channel {
    Context::serial().unwrap().create(Subject::agreed("test"), |_| Ok(())).unwrap().channel
}

fn entry(arrays: [usize; 2], send: &[usize], receive: &[usize]) -> Peer {
    let [send, receive] = [send, receive].map(|cells| Selection::classify(cells).unwrap());
    Peer { arrays, send, receive, ..Peer::default() }
}

fn exchange(channel: &Channel, plan: &KeptPlan, arrays: &mut [[i32; 5]; 2]) {
    let arrays = arrays.each_mut().map(|array| Array::lent(array.as_mut_ptr().cast(), Element::of::<i32>()));
    let fill = |operands: &mut Operands| operands.add(plan, arrays);
    // SAFETY: the plans of these tests stay within five elements, and the arrays outlast the wait.
    unsafe { channel.request(Call::forward("exchange", Waiting::AtOnce), fill) }.unwrap().wait().unwrap();
}

#[test]
fn one_array_can_arrive_in_another() {
    let plan = Plan::of(vec![entry([0, 1], &[2, 0], &[4, 3]), entry([1, 0], &[0, 1], &[3, 4])]);
    let mut arrays = [[1, 2, 3, 0, 0], [6, 7, 8, 0, 0]];
    exchange(&channel(), &KeptPlan::new(plan), &mut arrays);
    assert_eq!(arrays, [[1, 2, 3, 6, 7], [6, 7, 8, 1, 3]]);
}

#[test]
fn a_schedule_serves_any_address_and_follows_its_plan() {
    let (channel, mut plan) = (channel(), KeptPlan::default());
    let mut many = [[[1, 2, 3, 4, 5], [0; 5]]; 5];
    for (cell, arrays) in many.iter_mut().enumerate() {
        plan.edit().peers = vec![entry([0, 1], &[cell], &[0])];
        exchange(&channel, &plan, arrays);
        exchange(&channel, &plan, &mut [[0; 5]; 2]);
        assert_eq!((arrays[1], channel.schedules()), ([cell as i32 + 1, 0, 0, 0, 0], 1));
    }
}

#[test]
fn the_number_of_schedules_is_bounded() {
    let channel = channel();
    let plans: Vec<_> =
        (0..300).map(|at| KeptPlan::new(Plan::of(vec![entry([0, 1], &[at % 5], &[1])]))).collect();
    for (at, plan) in plans.iter().enumerate().cycle().take(900) {
        let mut arrays = [[1, 2, 3, 4, 5], [0; 5]];
        exchange(&channel, plan, &mut arrays);
        assert_eq!(arrays[1], [0, at as i32 % 5 + 1, 0, 0, 0]);
    }
    assert_eq!(channel.schedules(), 64);
}
