<XMI xmi.version="1.1" xmlns:UML="omg.org/UML1.3"><XMI.content><UML:ActivityModel xmi.id="m" name="Door">
<UML:StateMachine.transitions>
<UML:Transition xmi.id="t0" source="i" target="a"/>
<UML:Transition xmi.id="t1" source="a" target="b"><UML:Transition.trigger><UML:Event name="push"/></UML:Transition.trigger>
<UML:Transition.guard><UML:Guard><UML:Guard.expression><UML:BooleanExpression body="unlocked"/></UML:Guard.expression></UML:Guard></UML:Transition.guard>
<UML:Transition.effect><UML:ActionSequence><UML:ActionSequence.action><UML:UninterpretedAction name="creak"/></UML:ActionSequence.action></UML:ActionSequence></UML:Transition.effect></UML:Transition>
<UML:Transition xmi.id="t2" source="b" target="z"><UML:Transition.trigger><UML:Event name="leave"/></UML:Transition.trigger></UML:Transition>
</UML:StateMachine.transitions>
<UML:StateMachine.top><UML:CompositeState xmi.id="top"><UML:CompositeState.substate>
<UML:PseudoState xmi.id="i" kind="initial"/>
<UML:SimpleState xmi.id="a" name="Shut"><UML:State.entry><UML:UninterpretedAction name="latch"/></UML:State.entry></UML:SimpleState>
<UML:SimpleState xmi.id="b" name="Geöffnet"/><UML:PseudoState xmi.id="z" kind="final"/>
</UML:CompositeState.substate></UML:CompositeState></UML:StateMachine.top></UML:ActivityModel></XMI.content></XMI>
