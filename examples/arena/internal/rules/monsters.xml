<root BTCPP_format="4">
  <BehaviorTree ID="Wolf">
    <ReactiveFallback>
      <SubTree ID="GiveUp" leash="8"/>
      <ReactiveSequence name="hunt">
        <Spot prey="{prey}"/>
        <Sequence>
          <Chase prey="{prey}" speed="5" until="1.4"/>
          <Sleep name="crouch, so that a quick hero gets away" msec="250"/>
          <Attack prey="{prey}" reach="2.2" damage="14"/>
          <Sleep msec="600"/>
        </Sequence>
      </ReactiveSequence>
      <SubTree ID="Retire"/>
    </ReactiveFallback>
  </BehaviorTree>

  <!-- The tree chooses when to fight, and a network does the flying. -->
  <BehaviorTree ID="Wisp">
    <ReactiveFallback>
      <SubTree ID="GiveUp" leash="10"/>
      <ReactiveSequence name="haunt">
        <Spot prey="{prey}"/>
        <ForceSuccess>
          <Cooldown msec="500">
            <Attack prey="{prey}" reach="3.5" damage="3"/>
          </Cooldown>
        </ForceSuccess>
        <Dance name="raise the temperature for an easier wisp" prey="{prey}" temperature="0"/>
      </ReactiveSequence>
      <SubTree ID="Retire"/>
    </ReactiveFallback>
  </BehaviorTree>

  <BehaviorTree ID="GiveUp">
    <Sequence>
      <Strayed beyond="{leash}"/>
      <SubTree ID="Retire"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Retire">
    <Sequence>
      <GoHome speed="6"/>
      <Rest/>
    </Sequence>
  </BehaviorTree>
</root>
