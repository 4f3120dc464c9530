<XMI xmi.version="1.0"><XMI.content><Behavioral_Elements.State_Machines.StateMachine xmi.id="m">
<Behavioral_Elements.State_Machines.StateMachine.top><Behavioral_Elements.State_Machines.CompositeState xmi.id="top"><Behavioral_Elements.State_Machines.CompositeState.subvertex>
<Behavioral_Elements.State_Machines.Pseudostate xmi.id="i"><Behavioral_Elements.State_Machines.Pseudostate.kind xmi.value="initial"/></Behavioral_Elements.State_Machines.Pseudostate>
<Behavioral_Elements.State_Machines.State xmi.id="a"><Foundation.Core.ModelElement.name>Shut</Foundation.Core.ModelElement.name>
<Behavioral_Elements.State_Machines.State.entry><CallAction><Foundation.Core.ModelElement.name>latch</Foundation.Core.ModelElement.name></CallAction></Behavioral_Elements.State_Machines.State.entry></Behavioral_Elements.State_Machines.State>
<Behavioral_Elements.State_Machines.State xmi.id="b"><Foundation.Core.ModelElement.name>Geöffnet</Foundation.Core.ModelElement.name></Behavioral_Elements.State_Machines.State>
<Behavioral_Elements.State_Machines.FinalState xmi.id="z"/>
</Behavioral_Elements.State_Machines.CompositeState.subvertex></Behavioral_Elements.State_Machines.CompositeState></Behavioral_Elements.State_Machines.StateMachine.top>
<Behavioral_Elements.State_Machines.StateMachine.transitions>
<Behavioral_Elements.State_Machines.Transition xmi.id="t0" source="i"><Behavioral_Elements.State_Machines.Transition.target><Behavioral_Elements.State_Machines.StateVertex xmi.idref="a"/></Behavioral_Elements.State_Machines.Transition.target></Behavioral_Elements.State_Machines.Transition>
<Behavioral_Elements.State_Machines.Transition xmi.id="t1" source="a" target="b"><Foundation.Core.ModelElement.name>push [unlocked] / creak</Foundation.Core.ModelElement.name></Behavioral_Elements.State_Machines.Transition>
<Behavioral_Elements.State_Machines.Transition xmi.id="t2" source="b" target="z"><Foundation.Core.ModelElement.name>leave</Foundation.Core.ModelElement.name></Behavioral_Elements.State_Machines.Transition>
</Behavioral_Elements.State_Machines.StateMachine.transitions></Behavioral_Elements.State_Machines.StateMachine></XMI.content></XMI>
