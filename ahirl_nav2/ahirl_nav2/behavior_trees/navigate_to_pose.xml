<!--
  For bt_navigator's default_nav_to_pose_bt_xml. AHIRL plans twice a second, and Nav2 drives.
  If AHIRL refuses or is silent for 2 s, the robot stops. It never falls back on another planner,
  which would not know the rules. The recoveries run only where Nav2 reports that they may help.
-->
<root BTCPP_format="4" main_tree_to_execute="NavigateAsTaught">
  <BehaviorTree ID="NavigateAsTaught">
    <RecoveryNode name="Navigate" number_of_retries="6">
      <PipelineSequence name="PlanAndFollow">
        <ControllerSelector selected_controller="{controller}" default_controller="FollowPath"
                            topic_name="controller_selector"/>
        <RateController hz="2.0">
          <RecoveryNode name="Plan" number_of_retries="1">
            <Timeout msec="2000">
              <ComputePathToPose server_name="ahirl/compute_path_to_pose" server_timeout="2000"
                  goal="{goal}" path="{path}" error_code_id="{compute_path_error_code}"/>
            </Timeout>
            <Sequence>
              <WouldAPlannerRecoveryHelp error_code="{compute_path_error_code}"/>
              <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
            </Sequence>
          </RecoveryNode>
        </RateController>
        <RecoveryNode name="Follow" number_of_retries="1">
          <FollowPath path="{path}" controller_id="{controller}"
                      error_code_id="{follow_path_error_code}"/>
          <Sequence>
            <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
            <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
          </Sequence>
        </RecoveryNode>
      </PipelineSequence>
      <Sequence name="Recover">
        <Fallback>
          <WouldAPlannerRecoveryHelp error_code="{compute_path_error_code}"/>
          <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
        </Fallback>
        <ReactiveFallback>
          <GoalUpdated/>
          <RoundRobin>
            <Sequence name="ClearCostmaps">
              <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
              <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
            </Sequence>
            <Spin spin_dist="1.57" error_code_id="{spin_error_code}"/>
            <Wait wait_duration="5.0"/>
            <BackUp backup_dist="0.3" backup_speed="0.15" error_code_id="{backup_error_code}"/>
          </RoundRobin>
        </ReactiveFallback>
      </Sequence>
    </RecoveryNode>
  </BehaviorTree>
</root>
