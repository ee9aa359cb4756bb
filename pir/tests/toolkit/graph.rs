//! Reading and editing a sub as a graph.

#[path = "../../examples/trace_subs.rs"]
#[expect(dead_code, reason = "its main is not run")]
mod example;

use crate::golden::{assert_golden, assert_round_trips};
use crate::*;
use corella_pir::cfg::{Block, BlockId};

const MAIN: SubId = SubId(0);
const LOOP: &str = r#".sub 'a "name" &amp; more'
top:
    push_eh caught
    .annotate 'line', 1
    dec $I0
    if $I0 goto top
    .annotate 'line', 2
    say "\\l"
    .return ()
caught:
    .tailcall recover()
.end
"#;

fn say(number: i64) -> Instruction {
    Instruction::new("say", [Operand::Int(number)]).unwrap()
}

#[test]
fn blocks_and_edges() {
    let graph = pir(LOOP).graph(MAIN).unwrap();
    let successors: Vec<_> = graph.ids().iter().map(|&id| graph.successors(id).to_vec()).collect();
    assert_eq!(successors, [vec![BlockId(0), BlockId(1)], vec![], vec![]]);
    assert_eq!(graph.address_taken(), [BlockId(2)]);

    let graph = pir(&in_sub("local_branch $P0, there\nend\nthere: local_return $P0")).graph(MAIN);
    assert_eq!(graph.unwrap().address_taken(), [BlockId(1)]);
}

#[test]
fn edits_keep_labels_and_annotations() {
    let mut program = pir(LOOP);
    let mut graph = program.graph(MAIN).unwrap();
    let [top, after, caught] = graph.ids()[..] else { panic!() };
    graph[top].remove(0);
    graph.remove_block(caught);
    graph[top].replace(0, say(1));
    graph[after].insert(0, say(2));
    let detour = graph.insert_block(after, Block { next: Some(after), ..Block::default() });
    graph[detour].push(say(3));
    graph[top].next = Some(detour);
    program.set_graph(MAIN, &graph).unwrap();
    assert_golden("edited.listing", &listing(&program));
    assert_round_trips(&program);
}

#[test]
fn a_bad_edit_changes_nothing() {
    type Edit = fn(&mut cfg::Graph);
    let edits: [(Edit, &str); 4] = [
        (|graph| _ = graph.remove_block(BlockId(0)), "entry block"),
        (|graph| _ = graph.remove_block(BlockId(2)), "no block 2"),
        (|graph| _ = graph[BlockId(1)].remove(1), "run off block 1"),
        (|graph| graph[BlockId(1)].steps[0].instruction.operands.clear(), "do not fit"),
    ];
    for (edit, wanted) in edits {
        let mut program = pir(LOOP);
        let mut graph = program.graph(MAIN).unwrap();
        edit(&mut graph);
        assert!(program.set_graph(MAIN, &graph).unwrap_err().message.contains(wanted));
        assert_eq!(program, pir(LOOP));
    }
    assert!(Instruction::new("say", []).is_err());
}

#[test]
fn the_editor_adds_each_string_once() {
    let mut program = Editor::new(pir(LOOP));
    let count = program.strings.len();
    assert_eq!(program.string("line"), program.subs[0].annotations[0].key);
    assert_eq!(program.string("new"), program.string("new"));
    assert_eq!(program.strings.len(), count + 1);
}

#[test]
fn a_listing_renames_subs_that_an_edit_has_made_ambiguous() {
    let mut program = pir(".sub a\nc()\n.end\n.sub b\n.end\n.sub c\n.end");
    (program.subs[2].name, program.subs[2].subid) = (program.subs[1].name, program.subs[1].subid);
    assert_eq!(pir(&disassemble(&program)).constants, [Constant::Sub(SubId(2))]);
}

#[test]
fn graphviz_keeps_text_as_text() {
    assert_golden("loop.dot", &graphviz(&pir(LOOP), MAIN).unwrap());
}

#[test]
fn graphviz_gets_only_the_start_of_a_long_line() {
    let dot = graphviz(&pir(&in_sub(&format!("say '{}'", "x".repeat(20_000)))), MAIN).unwrap();
    assert!(dot.len() < 1000 && dot.contains("xxx...\\l"), "{dot}");
}

#[test]
fn the_example_logs_entries_and_exits() {
    let text = format!("{LOOP}.sub second\n.param int a\n.end");
    assert_golden("traced.listing", &listing(&example::trace_subs(pir(&text)).unwrap()));
    assert_round_trips(&example::trace_subs(sample()).unwrap());
}
